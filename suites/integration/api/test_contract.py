"""The API's description, against the snapshot of the target's release. See docs/api-checks.md."""

from harness.instance.environment import UNMEASURED
from harness.instance.http import ok
from harness.workflows.contract import judge


def test_the_api_keeps_the_contract_of_its_release(instance_with, target):
    description = ok(instance_with(UNMEASURED).anonymous().get("/openapi.json"))

    verdict = judge(target, description)

    assert verdict.holds, verdict.report
