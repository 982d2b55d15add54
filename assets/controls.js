// Keeps the controls and the link in step. The server says what each control shows.
let shown = { props: {}, defaults: {}, clears: {} };
const applied = {};

const controlId = (parameter) => ({ parameter });
const asList = (value) => [value ?? []].flat().filter((item) => item !== "").map(String);

function showControls(state) {
  shown = state;
  for (const [parameter, props] of Object.entries(state.props ?? {})) {
    if (!document.getElementById(JSON.stringify(controlId(parameter)))) continue;
    const before = (applied[parameter] ??= {});
    const changed = Object.entries(props).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name]));
    Object.assign(before, props);
    if (changed.length) setProps(controlId(parameter), Object.fromEntries(changed));
  }
}

callbacks.read = () => {
  const changes = {};
  for (const { id, value } of window.dash_clientside.callback_context.inputs_list[0]) {
    const before = applied[id.parameter];
    if (!before || String(asList(value)) === String(asList(before.value))) continue;
    before.value = value;
    const usual = shown.defaults[id.parameter];
    const values = asList(value);
    for (const name of shown.clears[id.parameter] ?? []) changes[name] ??= [];
    // A switch that is on by default needs a 0 to be off.
    changes[id.parameter] = values[0] === usual ? [] : usual === "1" && !values.length ? "0" : values;
  }
  changeLink(changes);
};
