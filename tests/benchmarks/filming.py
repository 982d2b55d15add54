"""A stopwatch that stops at the first painted frame that shows the finished chart, whoever draws it."""

import base64
import io
import time
from contextlib import suppress

import numpy as np
from PIL import Image

WIDTH, HEIGHT = 1400, 900
PATIENCE_SECONDS = 240


class Film:
    """A new browser context, with nothing cached."""

    def __init__(self, browser, chart):
        self.chart, self.frames, self.waiting = chart, [], set()
        self.page = browser.new_context(viewport={"width": WIDTH, "height": HEIGHT}).new_page()
        self.page.set_default_timeout(PATIENCE_SECONDS * 1000)
        self.page.on("request", lambda r: r.resource_type in ("xhr", "fetch") and self.waiting.add(r))
        self.page.on("requestfinished", self.waiting.discard)
        self.page.on("requestfailed", self.waiting.discard)
        self.session = self.page.context.new_cdp_session(self.page)
        self.session.on("Page.screencastFrame", self._keep)

    def _keep(self, frame):
        self.frames.append((frame["metadata"]["timestamp"], frame["data"]))
        with suppress(Exception):  # the context may be closing
            self.session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    def open(self, url, shell):
        """Filming starts once the page's shell is there, so that it does not slow the start."""
        self.page.goto(url, wait_until="commit")
        self.page.wait_for_function("s => document.querySelector(s)", arg=shell, polling=20)
        self.session.send("Page.startScreencast", {"format": "jpeg", "quality": 70, "maxWidth": WIDTH // 2})

    def press(self, target, *, pause):
        """With a `pause`, the pointer rests on the target first, as a hand's does."""
        self.page.wait_for_timeout(400)  # until a menu has opened
        box = target.bounding_box()
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.page.wait_for_timeout(400 if pause else 0)
        start = time.time()
        self.page.mouse.down()
        self.page.mouse.up()
        return start

    def seconds_to_chart(self, start, quiet):
        """Waits until the chart has colour, differs from what was there, and rests for `quiet` seconds."""
        chart = self.page.locator(self.chart).first
        chart.wait_for()
        old = [frame for frame in self.frames if frame[0] <= start][-1:]
        resting, since = None, time.time()
        while time.time() - since < quiet:
            assert time.time() - start < PATIENCE_SECONDS, "the chart did not come to rest"
            self.page.wait_for_timeout(300)
            asked = time.time()
            box = chart.bounding_box()
            is_busy = time.time() - asked > 0.3 or self.waiting or not self.frames or not box
            now = None if is_busy else _pixels(self.frames[-1], box)
            is_chart = not is_busy and (np.ptp(now, axis=2) > 25).mean() > 0.005
            is_new = is_chart and not any(_alike(now, _pixels(frame, box)) for frame in old)
            if not is_new or resting is None or not _alike(now, resting):
                resting, since = now, time.time()
        return next(f[0] for f in self.frames if f[0] > start and _alike(_pixels(f, box), resting)) - start

    def close(self):
        self.page.context.close()


def _pixels(frame, box):
    image = Image.open(io.BytesIO(base64.b64decode(frame[1])))
    edges = (box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"])
    return np.asarray(image.crop([int(edge * image.width / WIDTH) for edge in edges]), dtype=np.int16)


def _alike(some, other):
    return some.shape == other.shape and (np.abs(some - other).max(axis=2) > 32).mean() < 0.002
