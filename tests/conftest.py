import os

# No test may try a public registry. One that wants images names a registry on loopback.
os.environ["KTCONFORM_SOURCE"] = "go"
os.environ.pop("KTCONFORM_REGISTRY_MIRROR", None)


def pytest_configure(config):
    config.addinivalue_line("markers", "cluster: starts a real cluster with the default releases")
    config.addinivalue_line("markers", "on_demand: is long or needs other releases, and runs only with --on-demand")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--on-demand"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("on_demand")])
        items[:] = [item for item in items if not item.get_closest_marker("on_demand")]
