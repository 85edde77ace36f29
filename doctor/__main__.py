"""The entry point."""

import gc
import os
import sys


def main() -> None:
    # Most of a run is importing, which makes no garbage; collecting then, and at exit, is a tenth of its time.
    gc.set_threshold(200_000)
    try:
        from doctor.cli.main import exit_status

        status = exit_status(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    except (MemoryError, ImportError, SystemError) as error:
        # Short of memory, loading a library fails as an import, and the interpreter itself with a SystemError.
        if isinstance(error, ImportError) and "failed to map" not in str(error):
            raise
        reason = "Python failed, perhaps for lack of memory" if isinstance(error, SystemError) else "Out of memory"
        os.write(2, f"cmake-doctor: {reason}: free some, or raise the limit (ulimit -v).\n".encode())
        status = 2
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    main()
