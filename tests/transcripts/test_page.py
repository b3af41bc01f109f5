"""The HTML pages, in a real browser."""

import pytest

from tests.tools import find

PAGES = ("list", "show", "compare")
_OFFLINE = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
]
_CONTRASTS = """() => {
    const light = colour => {
        const [r, g, b] = colour.match(/[\\d.]+/g).map(
            part => part < 11 ? part / 255 / 12.92 : ((part / 255 + 0.055) / 1.055) ** 2.4
        );
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const paper = light(getComputedStyle(document.querySelector(".card")).backgroundColor);
    const texts = document.querySelectorAll("h1, h3, p, dd, dt, td, time, samp, .pill");
    const inks = [...texts].map(text => light(getComputedStyle(text).color));
    return [paper, Math.min(...inks.map(ink => Math.max(ink / paper, paper / ink)))];
}"""


@pytest.fixture(scope="module")
def browser():
    program = find("chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_OFFLINE)


@pytest.fixture(scope="module")
def addresses(night, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    ids = {"list": [], "show": [night.hooked.id], "compare": [night.bare.id, night.hooked.id]}
    for name in PAGES:
        ended = night.box.oracles("sessions", name, *ids[name], "--format=html", check=True)
        (folder / f"{name}.html").write_text(ended.stdout)
    return {name: (folder / f"{name}.html").as_uri() for name in PAGES}


@pytest.fixture
def page(browser):
    with browser.new_context(offline=True) as context:
        yield context.new_page()


@pytest.mark.parametrize("name", PAGES)
def test_the_page_loads_nothing_and_hostile_text_stays_text(page, addresses, name):
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(addresses[name])

    assert (requests, complaints) == ([addresses[name]], [])
    assert page.locator("script, img, [onerror]").count() == 0
    assert "<script>alert(1)</script>{{7*7}}" in page.inner_text("main")


@pytest.mark.parametrize("name", PAGES)
def test_the_page_fits_a_small_phone_and_draws_its_charts(page, addresses, name):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(addresses[name])

    assert page.evaluate("document.documentElement.scrollWidth") == 320
    for selector in (".mark", ".bar i"):
        assert page.locator(selector).first.is_visible()


@pytest.mark.parametrize("name", PAGES)
def test_the_page_follows_the_colour_scheme_and_is_legible_in_both(page, addresses, name):
    page.goto(addresses[name])
    papers = []
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        paper, contrast = page.evaluate(_CONTRASTS)
        papers.append(paper)
        assert contrast >= 4.5
    assert papers[0] < 0.1 < 0.9 < papers[1]


def test_token_bars_are_in_proportion(night, page, addresses):
    page.goto(addresses["show"])
    output, cached = (
        page.locator(f".bar .{kind}").bounding_box() for kind in ("output", "cache_read")
    )
    served = night.hooked.served
    assert output["width"] / cached["width"] == pytest.approx(
        served["output"] / served["cache_read"], abs=0.01
    )


def test_a_keyboard_goes_from_the_timeline_to_a_finding(page, addresses):
    page.goto(addresses["show"])
    for _ in range(3):
        page.keyboard.press("Tab")
    assert page.locator(":focus").get_attribute("aria-label").startswith("F821 in app.py:2: fixed")
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"

    page.keyboard.press("Enter")
    assert "Undefined name `vat`" in page.locator(":focus").inner_text()


def test_a_keyboard_filters_and_folds_the_steps(page, addresses):
    page.goto(addresses["show"])
    for key in ("Tab", "Enter", "Tab", "Space"):
        page.keyboard.press(key)
    assert page.locator(".is-tool:visible").count() == page.locator(".is-tool.failed").count() == 3

    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    assert page.locator(".step:visible").count() == 0
