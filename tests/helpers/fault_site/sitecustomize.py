"""On PYTHONPATH, this makes a fault strike the real command. `FAULT` is a kind and a value.

copies DIR   before each write, copy the repository: a kill would leave just that
kill TEXT    die before the first write or git command whose description holds TEXT
full N       from the Nth write on, nothing new fits on the disk
limit N      no file grows past N bytes
die N        die on growing a file past N bytes, which also strikes inside SQLite
between TEXT run the shell command in `MEANWHILE` before opening the file whose name holds TEXT
"""

import errno
import os
import resource
import signal
import subprocess
import sys

KIND, _, VALUE = os.environ.pop("FAULT", "").partition(" ")
ROOT = os.getcwd()
CHANGES = ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.chmod", "os.symlink")
steps = 0


def strike(event, args):
    global KIND, steps
    if event not in ("open", "subprocess.Popen", *CHANGES) or ROOT not in str(args[:2]):
        return
    makes = event == "open" and args[2] & os.O_CREAT
    if KIND == "between" and event == "open" and VALUE in str(args[0]):
        KIND = ""
        subprocess.run(os.environ["MEANWHILE"], shell=True, check=True, stdout=subprocess.DEVNULL)
    elif KIND == "kill" and (makes or event != "open") and VALUE in f"{event} {args[:2]}":
        os.kill(os.getpid(), signal.SIGKILL)
    elif KIND == "copies" and (makes or event in CHANGES):
        if os.path.lexists(args[0]) == (event in ("open", "os.mkdir")):
            return
        steps += 1
        # filelock forbids a fork while it opens its file.
        os.waitpid(os.posix_spawnp("cp", ["cp", "-a", ROOT, f"{VALUE}/{steps:03}"], os.environ), 0)
    elif KIND == "full" and (makes or event == "os.mkdir") and not os.path.exists(args[0]):
        steps += 1
        if steps >= int(VALUE):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), args[0])


sys.dont_write_bytecode = True
if KIND in ("limit", "die"):
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(VALUE), int(VALUE)))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL if KIND == "die" else signal.SIG_IGN)
elif KIND:
    sys.addaudithook(strike)
