from contextlib import closing
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from drivers.config import AsciiProtocol, Msr5Config
from drivers.connect import make_radiometer
from drivers.errors import InstrumentError
from drivers.radiometer import msr5_protocol, parse_reading, with_checksum
from drivers.serial_line import MAX_LINE_BYTES, LineSplitter
from tests.support.radiometers import FakeCropCircle, FakeTriad, as_in_manual
from tests.support.system import wait_for

MSR5 = msr5_protocol(5000)
millivolts = st.lists(
    st.integers(-9999, 4_999_999).map(lambda n: n / 1000), min_size=10, max_size=10
)


def wire(values, tag=7):
    return with_checksum(f"MSR5,{tag}," + ",".join(f"{value:.3f}" for value in values))


def opened(config):
    radiometer = make_radiometer(config)
    radiometer.open()
    return closing(radiometer)


def test_the_manuals_example_line():
    line = "MSR5,7,101.5,220.0,95.25,980.0,610.0,1500,1500,1500,1500,1500*40"
    reading = parse_reading(line, MSR5, tag=7)
    assert reading.down.tolist() == [101.5, 220, 95.25, 980, 610]
    assert reading.up.tolist() == [1500] * 5


@given(millivolts)
def test_only_the_whole_line_with_the_right_tag_is_a_reading(values):
    line = wire(values)
    reading = parse_reading(line, MSR5, tag=7)
    assert [*reading.down, *reading.up] == values
    assert parse_reading(line, MSR5, tag=8) is None
    for cut in range(1, len(line)):
        assert parse_reading(line[:cut], MSR5, 7) is parse_reading(line[cut:], MSR5, 7) is None


@given(millivolts, st.integers(0, 200), st.integers(1, 255))
def test_one_wrong_byte_is_never_a_reading(values, place, flip):
    line = wire(values)
    place %= len(line)
    spoiled = line[:place] + chr(ord(line[place]) ^ flip) + line[place + 1 :]
    assert parse_reading(spoiled, MSR5, 7) is None


@given(st.text("0123456789.,-+eEnaif_ ²"))
def test_without_a_checksum_a_reading_is_still_finite_and_whole(line):
    if reading := parse_reading(line, AsciiProtocol(wavelength_nm=(500, 600))):
        assert reading.down.shape == (2,)
        assert np.isfinite(reading.down).all()


@given(st.binary(), st.booleans(), st.sampled_from([b"\n", b"\r", b"\r\n"]), st.data())
def test_lines_resynchronise_however_the_bytes_are_cut(garbage, flood, end, data):
    stream = (
        garbage + b"x" * (3 * MAX_LINE_BYTES * flood) + end + b"one" + end + b"two" + end + b"ha"
    )
    cuts = sorted(data.draw(st.lists(st.integers(0, len(stream)), max_size=9)))
    splitter = LineSplitter()
    lines = [
        line for a, b in pairwise([0, *cuts, len(stream)]) for line in splitter.feed(stream[a:b])
    ]
    assert lines == LineSplitter().feed(stream)
    assert lines[-2:] == ["one", "two"]
    assert not (flood and any("xxx" in line for line in lines))


def test_a_reading_left_in_the_port_is_not_the_answer(msr5):
    with opened(Msr5Config(port=msr5.port, timeout_s=20)) as radiometer:
        msr5.say(wire([9.0] * 10, tag=0))
        reading = radiometer.read()
    assert reading.down[0] < 9
    assert reading.up.tolist() == [1200.5] * 5


def test_garbage_before_an_answer_is_got_past(msr5):
    with opened(Msr5Config(port=msr5.port, timeout_s=20)) as radiometer:
        say, noise = msr5.say, ["\x00\xfe\xffMSR5,1,12"]
        msr5.say = lambda line: say((noise.pop() if noise else "") + line)
        assert radiometer.read().down[0] == 2


@pytest.mark.parametrize(
    ("sent", "complaint"),
    [("MSR5,1,12.5,3", "did not answer within"), ("\xf8\x80\r\n", r"no whole reading.*\\xf8")],
)
def test_half_a_line_or_nonsense_ends_at_the_deadline(msr5, sent, complaint):
    with opened(Msr5Config(port=msr5.port, timeout_s=1)) as radiometer:
        msr5.say = lambda _: msr5.send(sent)
        with pytest.raises(InstrumentError, match=complaint):
            radiometer.read()


def test_endless_bytes_without_a_line_end_do_not_hold_up_the_deadline():
    with FakeCropCircle() as fake:
        fake.tick = lambda: fake.send("9" * 500)
        with pytest.raises(InstrumentError, match=r"did not answer within 0\.3 s"):
            opened(as_in_manual("crop-circle", fake.port, timeout_s=0.3))


def test_saturation_is_refused(msr5):
    msr5.up_mv = 5000
    with (
        opened(Msr5Config(port=msr5.port, timeout_s=20)) as radiometer,
        pytest.raises(InstrumentError, match="saturated"),
    ):
        radiometer.read()


def test_it_is_found_again_by_its_link_after_unplugging(msr5):
    with opened(Msr5Config(port=msr5.port, timeout_s=20)) as radiometer:
        msr5.unplug()
        with pytest.raises(InstrumentError, match="was disconnected"):
            radiometer.read()
        with pytest.raises(InstrumentError, match="is not plugged in"):
            radiometer.open()
        msr5.plug()
        radiometer.open()
        assert radiometer.read().down[0] == 1


def test_a_port_in_use_is_not_shared(msr5):
    config = Msr5Config(port=msr5.port, timeout_s=20)
    with opened(config), pytest.raises(InstrumentError, match="another program"):
        opened(config)


def test_an_as7265x_is_set_up_and_its_channels_are_sorted():
    with FakeTriad() as fake, opened(as_in_manual("as7265x", fake.port, timeout_s=20)) as triad:
        reading = triad.read()
    assert [line for line in fake.heard if line != "AT"] == ["ATINTTIME=35", "ATGAIN=2", "ATCDATA"]
    assert reading.wavelength_nm[:3] == (410, 435, 460)
    assert reading.down * 10 == pytest.approx(reading.wavelength_nm)
    assert reading.up is None


def test_a_refused_setup_command_is_named():
    with FakeTriad() as fake:
        config = as_in_manual("as7265x", fake.port, timeout_s=20)
        protocol = config.protocol.model_copy(update={"setup": ("ATGAIN=9",)})
        with pytest.raises(InstrumentError, match="refused the command 'ATGAIN=9'"):
            opened(config.model_copy(update={"protocol": protocol}))


def test_a_streaming_crop_circle_gives_what_it_sees_now():
    with FakeCropCircle() as fake, opened(as_in_manual("crop-circle", fake.port)) as radiometer:
        for red in (0.06, 0.07, 0.08):
            queued = fake.lines_sent + 5
            wait_for(lambda queued=queued: fake.lines_sent > queued)
            fake.red = red
            reading = radiometer.read()
            assert reading.wavelength_nm == (670, 730, 780)
            assert reading.down.tolist() == [red, 0.21, 0.45]


def test_fields_in_volts_between_spaces():
    protocol = AsciiProtocol(
        wavelength_nm=(810, 650), fields=("up", "down") * 2, separator=" ", scale=1000
    )
    reading = parse_reading("  1.5   0.5  1.25 0.125", protocol)
    assert (reading.down.tolist(), reading.up.tolist()) == ([125, 500], [1250, 1500])


def test_fields_must_match_the_bands():
    with pytest.raises(ValidationError, match="needs 2 times `down`"):
        AsciiProtocol(wavelength_nm=(650, 810), fields=("down", "down", "up"))
