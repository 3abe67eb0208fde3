import socket
import time


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, limit=90):
    give_up = time.monotonic() + limit
    while True:
        before = time.thread_time()
        if condition():
            return
        assert time.monotonic() < give_up, "the condition never came true"
        cost = time.thread_time() - before
        time.sleep(min(0.02 + 20 * cost, 0.25))  # asking must not take the core from the crawl


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def meeting(answer):
    """Answers once two requests are open, which takes two workers of one page each."""
    arrivals = []

    def wait():
        arrivals.append(None)
        wait_until(lambda: len(arrivals) > 1)
        return answer

    return wait
