"""Timing the product's own page: from an action until what it changes has been drawn."""

import time

from tests.benchmarks.filming import HEIGHT, WIDTH

_TIMED = """async ([changes, watched]) => {
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const changed = watched && new Promise((done, fail) => {
    const element = document.querySelector(watched);
    new MutationObserver(() => element.dataset.dashIsLoading || done()).observe(element, { attributes: true });
    setTimeout(() => fail(new Error(`${watched} did not change`)), 60_000);
  });
  const start = performance.now();
  typeof changes === "string" ? document.querySelector(changes).click() : changeLink(changes);
  await changed;
  while (document.body.classList.contains("busy")) await frame();
  await frame();
  return (performance.now() - start) / 1000;
}"""


def first_visit(browser, url, ready="body.drawn"):
    page = browser.new_context(viewport={"width": WIDTH, "height": HEIGHT}).new_page()
    page.set_default_timeout(120_000)
    start = time.perf_counter()
    page.goto(url, wait_until="commit")
    page.wait_for_function("s => document.querySelector(s)", arg=ready)
    return page, time.perf_counter() - start


def change(page, changes, watched=None):
    """`changes` are link parameters, or something to click. `watched` must change too, beside the chart."""
    page.wait_for_timeout(700)
    page.wait_for_function("!document.querySelector('[data-dash-is-loading=true]')")
    return page.evaluate(_TIMED, [changes, watched])
