import ctypes


def refused(attempt):
    try:
        attempt()
    except PermissionError:
        return
    raise AssertionError("it was allowed")


def call(number, *arguments):
    if ctypes.CDLL(None, use_errno=True).syscall(number, *arguments) < 0:
        raise OSError(ctypes.get_errno(), f"system call {number}")
