"""Pickle objects that hold functions, such as a user's lambda for a radius or a field."""

lazy import cloudpickle


class CloudPicklable:
    """A mixin that lets the standard `pickle`, and so any process pool, serialize an instance."""

    def __getstate__(self) -> bytes:
        return bytes(cloudpickle.dumps(vars(self)))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(cloudpickle.loads(state))
