"""What the dashboard's tests share: their study, and ways to use and to judge a page."""

import contextlib
import itertools
import urllib.parse
import urllib.request
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "scripts" / "watched.py"
# Only a hang takes this long.
DEADLINE_MS = 120_000
SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 720}, "color_scheme": "light"},
    "phone": {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark", "has_touch": True},
}

# The texts whose contrast with what lies behind them is below that of WCAG's level AA.
FAINT_TEXTS = """() => {
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (canvas.fillStyle of colours) canvas.fillRect(0, 0, 1, 1);
    const linear = (byte) => (byte <= 10 ? byte / 3294 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map(linear);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = (it) => (it ? [...behind(it.parentElement), getComputedStyle(it).backgroundColor] : []);
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  const elements = [...document.querySelectorAll("body :not(svg *, script, option, [aria-disabled])")].filter(hasText);
  return elements.flatMap((element) => {
    const ratio = luminance(behind(element)) / luminance([getComputedStyle(element).color]);
    return Math.max(ratio, 1 / ratio) < 4.5 ? [element.outerHTML.slice(0, 100)] : [];
  });
}"""


def is_fault(message):
    """Tests provoke refusals and lost connections, which the browser logs too."""
    is_provoked = "Failed to load resource" in message.text and "/assets/" not in message.location["url"]
    return message.type in ("error", "warning") and not is_provoked


@contextlib.contextmanager
def tab(browser, **options):
    """A page that must end without an error in its console, or an alert. It says yes to any question."""
    with browser.new_context(**options) as context:
        context.set_default_timeout(DEADLINE_MS)
        page, errors = context.new_page(), []
        page.on("console", lambda message: is_fault(message) and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("dialog", lambda it: (it.type == "confirm" or errors.append(it.message), it.accept()))
        yield page
        assert errors == [], errors


def study(cluster, trials, **settings):
    usual = {
        "name": "demo",
        "objective": {"metric": "loss", "goal": "minimize"},
        "max_trials": trials,
        "sampler": "random",
        "space": {
            "lr": {"type": "float", "min": 1e-4, "max": 0.1, "log": True},
            "optimizer": {"type": "choice", "values": ["adam", "sgd"]},
            "momentum": {"type": "float", "min": 0, "max": 0.9, "when": {"optimizer": ["sgd"]}},
        },
        "train": {"command": ["python", str(SCRIPT)]},
    }
    return cluster.study(**{key: value for key, value in {**usual, **settings}.items() if value is not None})


def serve(cluster, oracle, file):
    """Creates a study, and gives the address of its page."""
    cluster.run("tuner", "create", file)
    return f"http://{oracle.address}/studies/{file.stem}"


def worker(cluster, oracle, *options):
    return cluster.start("tuner-worker", "--oracle", oracle.address, "--allow-commands", "--devices", "cpu", *options)


def hold(cluster, trial):
    file = cluster.folder / f"hold-{trial}"
    file.touch()
    return file


def open_folder(cluster, *options):
    return cluster.start("tuner", "dashboard", *options).wait_for_output(r"(http://\S+)/\n")[1]


def get(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=DEADLINE_MS / 1000) as answer:
        return answer.read().decode()


def chosen(page):
    """The keys of the page's address, each with its values."""
    return urllib.parse.parse_qs(urllib.parse.urlsplit(page.evaluate("location.href")).query)


def reach(control):
    """Gives a control the focus as the Tab key does, from the one before it."""
    control.wait_for()
    control.page.wait_for_load_state()
    control.focus()
    control.page.keyboard.press("Shift+Tab")
    control.page.keyboard.press("Tab")
    assert control.evaluate("it => it.matches(':focus-visible')")


def press(control, key="Enter"):
    reach(control)
    control.page.keyboard.press(key)


def enter(field, text):
    """Replaces what a field holds, by keyboard."""
    press(field, "ControlOrMeta+a")
    field.page.keyboard.press("Delete")
    field.page.keyboard.insert_text(text)


def two_updates(page):
    """Waits until the page has asked for itself twice, and so has shown at least one new answer."""
    for _ in range(2):
        page.evaluate("new Promise((done) => document.addEventListener('refreshed', () => done(), { once: true }))")


def check_looks(page):
    """At both widths, in light and in dark, nothing overflows the window and every text can be read."""
    size, is_dark = page.viewport_size, page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches")
    for screen, scheme in itertools.product(SCREENS.values(), ["light", "dark"]):
        page.set_viewport_size(screen["viewport"])
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
        faint = page.evaluate(FAINT_TEXTS)
        assert not faint, f"in {scheme}: {faint}"
    page.set_viewport_size(size)
    page.emulate_media(color_scheme="dark" if is_dark else "light")
