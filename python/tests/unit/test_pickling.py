"""What a script or a notebook defines arrives in another process, and behaves as it did."""

import subprocess
import sys
import textwrap
import threading

import pytest

from tuner_oracle._function import preload
from tuner_oracle._function.payload import Payload

SEND = """
import sys
from tuner_oracle._function.payload import Payload
with open("sent", "wb") as file:
    Payload(train, {}).write(file, [], None)
print(repr(train({})))
"""
RECEIVE = """
import json, pathlib
from tuner_oracle._function import attempt
file = pathlib.Path("sent")
print(repr(attempt.load(file, json.loads(file.open("rb").readline())["imports"])()))
"""

SCRIPTS = {
    "globals and recursion": """
        SCALE = 3
        def even(n): return n == 0 or odd(n - 1)
        def odd(n): return n != 0 and even(n - 1)
        def train(params, offset=1, *, more=2): return [even(n) * SCALE + offset + more for n in range(3)]
    """,
    "a global that is assigned": """
        calls = 0
        def count():
            global calls
            calls += 1
        def train(params):
            count(), count()
            return calls
    """,
    "closures that share a variable": """
        def make():
            total = 0
            def add(n):
                nonlocal total
                total += n
                return add(n - 1) if n else None
            return lambda params: (add(3), total)
        train = make()
    """,
    "classes": """
        import abc, functools
        class Base(abc.ABC):
            __slots__ = ("size",)
            @abc.abstractmethod
            def area(self): ...
            @classmethod
            def make(cls): return cls(2)
        class Square(Base):
            def __init__(self, size):
                super().__init__()
                self.size = size
            def area(self): return self.side**2
            @property
            def side(self): return self.size
            @functools.cached_property
            def twice(self): return 2 * self.area()
            @staticmethod
            def corners(): return 4
        kept = Square(5)
        def train(params): return Square.make().twice, kept.area(), kept.corners(), isinstance(kept, Base)
    """,
    "dataclasses, enums, named tuples and generics": """
        import collections, dataclasses, enum, typing
        T = typing.TypeVar("T")
        class Mode(str, enum.Enum):
            FAST = "fast"
            SLOW = "slow"
            def loud(self): return self.value.upper()
        @dataclasses.dataclass(frozen=True)
        class Config(typing.Generic[T]):
            mode: Mode = Mode.FAST
            sizes: typing.List[int] = dataclasses.field(default_factory=list)
        Pair = collections.namedtuple("Pair", "a b")
        class Row(typing.NamedTuple):
            x: int
            y: typing.Optional[int] = 7
        config = Config(Mode.SLOW)
        def train(params):
            changed = dataclasses.replace(config, sizes=[1])
            return changed, dataclasses.asdict(Config()), config.mode.loud(), Pair(1, 2)._replace(a=3), Row(1)
    """,
    "a typed dict, and an enum with attributes": """
        import enum, typing
        class Params(typing.TypedDict, total=False):
            lr: float
        class Size(enum.Enum):
            SMALL = (1, 2)
            def __init__(self, width, depth): self.area = width * depth
        def train(params: Params): return Params(lr=1), Size.SMALL.area
    """,
    "a class that keeps its own bound method": """
        class Model:
            @classmethod
            def check(cls, x): return x + 1
        Model.checks = [Model.check]
        def train(params): return Model.checks[0](1)
    """,
    "decorators, partials and methods": """
        import functools
        @functools.lru_cache(maxsize=None)
        def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
        def doubled(function):
            @functools.wraps(function)
            def wrapper(*args): return 2 * function(*args)
            return wrapper
        class Runner:
            @doubled
            def run(self, n, params): return fib(n)
        train = functools.partial(Runner().run, 60)
    """,
    "a submodule, a logger and stderr": """
        import logging, sys, xml.dom.minidom
        log, out = logging.getLogger("mine"), sys.stderr
        def train(params): return xml.dom.minidom.parseString("<a/>").firstChild.tagName, log.name, out is sys.stderr
    """,
    "its own objects pickle there as usual": """
        import pickle
        class Model:
            weight = 3
        def train(params): return pickle.loads(pickle.dumps(Model())).weight
    """,
    "its source": """
        import traceback
        def train(params): return traceback.extract_stack()[-1].line
    """,
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_function_gives_the_same_in_another_process(name, tmp_path):
    def run(*arguments):
        return subprocess.run([sys.executable, *arguments], cwd=tmp_path, stdout=subprocess.PIPE, check=True).stdout

    script = tmp_path / "script.py"
    script.write_text(textwrap.dedent(SCRIPTS[name]) + SEND)
    expected = run(script)
    script.unlink()
    assert run("-c", RECEIVE) == expected


def test_what_cannot_be_pickled_is_named():
    lock = threading.Lock()

    def helper():
        return lock

    with pytest.raises(TypeError, match="`lock`, which `helper` uses, cannot be sent"):
        Payload(lambda params: helper(), {})


def test_the_fingerprint_follows_the_code_and_not_the_data():
    def closure(data):
        return lambda params: data + 1

    fingerprints = [Payload(it, {}).fingerprint for it in (closure(1), closure(2), lambda params: 2)]
    assert fingerprints[0] == fingerprints[1] != fingerprints[2]
    assert Payload(lambda params, k=1: k, {}).fingerprint != Payload(lambda params, k=2: k, {}).fingerprint


def test_a_module_that_opens_a_gpu_is_not_imported_ahead(tmp_path, monkeypatch):
    (tmp_path / "harmless.py").write_text("")
    (tmp_path / "opens_gpu.py").write_text(f"device = open({str(tmp_path / 'nvidia0')!r}, 'w')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(preload, "GPU_FILES", str(tmp_path / "nvidia"))
    assert preload.preload(["harmless", "missing_module", "opens_gpu"]) == "opens_gpu"
    sys.modules.pop("opens_gpu").device.close()
