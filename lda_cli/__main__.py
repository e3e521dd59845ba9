"""Where the `lda` command starts."""

import signal

lazy from lda_cli.cli.main import main as run


def main() -> None:
    # Until a command is running there is nothing to save, so Ctrl-C may simply end the process.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    run()


if __name__ == "__main__":
    main()
