from harness.workflows.mutate.command import main
from harness.workflows.runs import exit_with

exit_with(main)
