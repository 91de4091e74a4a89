from pathlib import Path

from tests.release.interface import describe


def test_every_released_flag_and_key_is_still_there():
    released = Path(__file__).with_name("released.txt").read_text(encoding="utf-8").splitlines()
    assert len(released) > 100
    assert sorted(set(released) - set(describe())) == []
