from importlib import import_module

import pytest
from pssp.kernels import engine


@pytest.fixture
def use(monkeypatch):
    """Switches to the named engine; any other name is a peer."""

    def switch(name):
        if name in engine.MODULES:
            monkeypatch.setattr(engine, "kernels", import_module(engine.MODULES[name]))

    return switch
