import pandas as pd
import pytest
import reproduce

from bknn_helpers.course.sweeps import SWEEPS_PATH, Trial


def test_saved_file_contains_exactly_the_listed_jobs():
    saved = pd.read_csv(SWEEPS_PATH, comment="#", dtype=str).drop(
        columns=["mse", "seconds", "weights"]
    )
    assert list(map(tuple, saved.to_numpy())) == list(
        map(reproduce.format_key, reproduce.list_jobs())
    )


def test_saved_linear_runs_are_reproducible():
    for trial, seed in reproduce.list_jobs():
        if seed == 7 and trial.method.startswith(("MPI", "Tikhonov")):
            assert trial.run(seed)["mse"] == pytest.approx(trial.saved()[seed], rel=0.01), trial


def test_unsaved_trial_raises_an_error():
    with pytest.raises(ValueError, match=r"not among the saved runs.*\.run"):
        Trial("BKNN", 1, 0.07).saved()


def test_interrupted_sweep_resumes_after_the_last_complete_row(tmp_path):
    output_path = tmp_path / "runs.csv"
    jobs = [(Trial("Tikhonov", 1, 0.01), seed) for seed in range(3)]
    reproduce.run_jobs(jobs, output_path)
    uninterrupted = pd.read_csv(output_path, comment="#")

    *header_lines, first_row, second_row, _ = output_path.read_text().splitlines(keepends=True)
    marked_row = first_row.rsplit(",", 2)[0] + ",99,\n"
    output_path.with_suffix(".unfinished").write_text(
        "".join([*header_lines, marked_row, second_row[:-9]])
    )
    reproduce.run_jobs(jobs, output_path)
    resumed = pd.read_csv(output_path, comment="#")
    assert list(resumed.seconds == 99) == [True, False, False]
    assert resumed.mse.equals(uninterrupted.mse)
    assert list(tmp_path.iterdir()) == [output_path]


@pytest.mark.parametrize(
    "trial",
    [
        Trial("BKNN L-BFGS-B", 3, 0.03, layers=9),
        Trial("BKNN BFGS", 4, 0.02),
        Trial("PINN L-BFGS-B", 3, 0.03),
    ],
)
def test_saved_weights_reproduce_the_saved_mse(trial):
    assert trial.case().mse(trial.load_solution()) == pytest.approx(trial.saved()[0], rel=1e-3)


def test_loading_a_linear_method_raises_no_saved_weights():
    with pytest.raises(ValueError, match="no saved weights"):
        Trial("Tikhonov", 1, 0.01).load_solution()
