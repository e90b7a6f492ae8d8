pytest_plugins = [
    "tests.support.scheduling",
    "tests.support.services",
    "tests.support.stack",
    "tests.support.browser",
    "tests.support.cast",
    "tests.support.installations",
    "tests.support.mail",
    "tests.support.model",
]
