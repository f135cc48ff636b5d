import zipfile

from hatchling.builders.wheel import WheelBuilder

from harness.project import ROOT


def test_a_test_runs_from_the_wheel_outside_the_checkout(project, tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(site := tmp_path / "site packages")
    # Takes the checkout off the path, so that only the wheel can be imported.
    (site / "sitecustomize.py").write_text(f"import sys\nsys.path.remove({str(ROOT)!r})\n")
    suite = site / "harness/bundled/suites/integration"

    run = project.run(
        str(suite / "channels/test_threads.py"), "-n0", "-k", "deletes_its_thread", env={"PYTHONPATH": site}
    )

    assert run.status == 0, run.output
    assert run.outcome("test_deleting_a_message_deletes_its_thread") == "passed"
    assert "sitecustomize" not in run.output
