"""Acting on the chart as a person would."""

from playwright.sync_api import expect

_PLACE = """([x, y]) => {
  const plot = document.querySelector(".js-plotly-plot"), box = plot.getBoundingClientRect();
  const { xaxis, yaxis } = plot._fullLayout;
  return [box.left + xaxis._offset + xaxis.d2p(x), box.top + yaxis._offset + yaxis.d2p(y)];
}"""


def drawn(page):
    expect(page.locator("body.drawn:not(.busy)")).to_be_attached()


def visit(page, url):
    page.goto(url)
    drawn(page)


def place(page, x, y):
    return page.evaluate(_PLACE, [x, y])


def hover(page, x, y):
    page.mouse.move(*place(page, x, y), steps=3)
    expect(page.locator(".hovertext")).to_be_visible()


def click(page, x, y):
    hover(page, x, y)
    page.mouse.down()
    page.mouse.up()


def drag(page, start, end):
    page.mouse.move(*place(page, *start))
    page.mouse.down()
    page.mouse.move(*place(page, *end), steps=5)
    page.mouse.up()
