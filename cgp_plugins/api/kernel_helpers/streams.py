"""The run's `Stream` for a kernel that Python calls, and the rarer draws from one."""

from ...kernels.stream import current_stream, gap, log_miss, random_word

__all__ = ["current_stream", "gap", "log_miss", "random_word"]
