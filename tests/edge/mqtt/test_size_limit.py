from edge.mqtt.size_limit import STRIKES, SizeLimit


def drop(limit, acknowledged, unacknowledged):
    for size in acknowledged:
        limit.acknowledged(size)
    limit.connection_ended(unacknowledged)


def test_a_size_is_blamed_after_ending_several_working_connections():
    limit = SizeLimit(9000)
    for _ in range(STRIKES):
        assert limit.bytes == 9000
        drop(limit, [50], [700])
    assert limit.bytes == 699
    limit.forget()
    assert limit.bytes == 9000


def test_a_bad_network_blames_no_size():
    limit = SizeLimit(9000)
    for _ in range(10):
        drop(limit, [], [50])
    for _ in range(10):
        drop(limit, [50], [700])
        drop(limit, [50, 700], [600, 700])
    assert limit.bytes == 9000
