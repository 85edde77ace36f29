"""The one error that the doctor raises on purpose."""


class DoctorError(Exception):
    """The doctor cannot do its job. The message is one sentence for the user; the exit status is 2."""
