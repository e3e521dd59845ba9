"""Run lda, and strike at the nth thing that it does to the file system.

    inject.py kill|full swap|rename|copy ARGUMENT...

For each n on stdin, this runs the command in a fork, and answers with its exit code and its stderr, as JSON.
`rename` is a file system that cannot swap folders, and `copy` one that cannot even move the output. They
differ from `swap` only once the swap has failed, so their steps count from there.
"""

import errno
import json
import os
import signal
import sys
import traceback

import xopen  # noqa: F401 - this and the others are loaded once, not in every fork
import yaml  # noqa: F401

import lda_cli.api
import lda_cli.models.lda  # noqa: F401
from lda_cli.cli.main import main
from lda_cli.store import workspace

EVENTS = {"os.rename", "os.link", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "step"}
fault, method = sys.argv[1:3]
del sys.argv[1:3]


def announced(function):
    return lambda *arguments: sys.audit("step") or function(*arguments)


def run(left):
    is_counting = method == "swap"

    def refuse_exchange(*_):
        nonlocal is_counting
        is_counting = True
        return False

    def strike(event, arguments):
        nonlocal left
        if method == "copy" and event == "os.rename" and ".work" not in str(arguments[0]):
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))
        writing = event == "open" and isinstance(arguments[1], str) and arguments[1][0] in "wa"
        if is_counting and (event in EVENTS or writing):
            left -= 1
            if left == 0:
                os.write(2, b"struck\n")
                if fault == "kill":
                    os.kill(os.getpid(), signal.SIGKILL)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    os.fsync = announced(lambda _: None)  # a killed process loses no cached write, and real syncs are slow
    workspace.exchange = announced(workspace.exchange) if method == "swap" else refuse_exchange
    sys.addaudithook(strike)
    try:
        main()
    except SystemExit as end:
        return end.code or 0
    except BaseException:
        traceback.print_exc()
        return 1


sys.dont_write_bytecode = True
for line in sys.stdin:
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        os.dup2(writer, 1)
        os.dup2(writer, 2)
        os._exit(run(int(line)))
    os.close(writer)
    with os.fdopen(reader) as output:
        said = output.read()
    print(json.dumps([os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), said]), flush=True)
