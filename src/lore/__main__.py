"""The `lore` process."""

import gc
import sys


def run() -> int:
    """Run the command line of this process, and return its exit code."""
    # A command makes no cycles worth collecting, and looking for them costs a fifth of its time.
    gc.set_threshold(200_000)
    if sys.argv[1:3] in (["hook"], ["hook", ";"]):
        # The hook runs at each step of an agent, so it loads no parser and no console.
        # Under cmd, the rest of a command line that was written for sh arrives as arguments.
        from lore.agents.hook import answer_on_stdio

        answer_on_stdio()
    from lore.cli.main import main

    code = main()
    # Python would otherwise search every object once more on its way out.
    gc.freeze()
    return code


if __name__ == "__main__":
    raise SystemExit(run())
