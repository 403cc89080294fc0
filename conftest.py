import os

# Whether a progress bar appears depends on the computer's speed, so nbval must not see one.
os.environ["TQDM_DISABLE"] = "1"
# Tests run side by side, and each lesson's budget is one core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from hypothesis import settings

pytest_plugins = ["lesson_plugin"]

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=25)
settings.load_profile("seeded")


def pytest_configure(config):
    # In pyproject.toml, this would load the BLAS before its number of threads is set above.
    config.addinivalue_line("filterwarnings", "error::bknn_helpers.PoorFitWarning")
