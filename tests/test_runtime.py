"""The C interface, through the scenarios in tests/c/."""

import pytest

from support.commands import GCC, SANITIZED, mpiexec, on_both_transports


@on_both_transports
@pytest.mark.parametrize(
    ("scenario", "ranks"),
    [
        ("misuse_changes_nothing", 2),
        ("start_and_test_never_block", 2),
        ("peer_blocks_in_mpi", 2),
        ("model_traffic_progresses_in_wait", 2),
        ("one_way_sender_runs_ahead", 2),
        ("skewed_ranks_rotate_their_arrays", 3),
        ("sum_ignores_the_models_float_mode", 2),
        ("two_threads", 2),
        ("many_live_exchanges", 3),
        ("sub_communicators", 4),
    ],
)
def test_scenario(scenarios, scenario, ranks, transport):
    mpiexec(ranks, scenarios(SANITIZED), scenario, HALOGEN_TRANSPORT=transport)


@on_both_transports
def test_fault_tag_above_the_limit(scenarios, transport):
    mpiexec(2, scenarios(GCC), "forty_thousand_exchanges", HALOGEN_TRANSPORT=transport)


@on_both_transports
def test_fault_tags_collide_or_drift(scenarios, transport):
    mpiexec(
        2, scenarios(SANITIZED), "opposite_orders_beside_a_wildcard", HALOGEN_TRANSPORT=transport
    )


@on_both_transports
def test_fault_extents_differ_between_the_ends(scenarios, transport):
    mpiexec(2, scenarios(SANITIZED), "ranks_disagree_on_an_exchange", HALOGEN_TRANSPORT=transport)


@on_both_transports
def test_fault_message_over_2_gib(scenarios, transport):
    mpiexec(2, scenarios(SANITIZED), "message_over_2_gib", HALOGEN_TRANSPORT=transport)


@on_both_transports
def test_fault_sum_depends_on_arrival_order(scenarios, transport):
    mpiexec(4, scenarios(SANITIZED), "sum_ignores_arrival_order", HALOGEN_TRANSPORT=transport)


def test_default_map_is_balanced_blocks(scenarios):
    mpiexec(3, scenarios(SANITIZED), "balanced_blocks")


def test_bad_options_on_one_rank_fail_all(scenarios):
    mpiexec(2, scenarios(SANITIZED), "bad_options_on_one_rank")


def test_auto_falls_back_to_mpi_when_shared_memory_is_short(scenarios):
    mpiexec(2, scenarios(SANITIZED), "small_shared_memory")


def test_unknown_transport_is_an_error(scenarios):
    mpiexec(2, scenarios(SANITIZED), "unknown_transport", HALOGEN_TRANSPORT="ucx")


# Two exchanges, each of two fields, one with 3 components. On 2 ranks two links go each way.
@pytest.mark.parametrize(
    ("scenario", "ranks", "environment", "expected"),
    [
        ("count_messages", 2, {}, "0 sends, 0 receives, 1 windows"),
        ("count_messages", 2, {"HALOGEN_TRANSPORT": "mpi"}, "2 sends, 2 receives, 0 windows"),
        ("count_messages", 4, {"HALOGEN_TRANSPORT": "mpi"}, "4 sends, 4 receives, 0 windows"),
        ("count_messages", 2, {"MPIR_CVAR_NUM_CLIQUES": "2"}, "2 sends, 2 receives, 0 windows"),
        (
            "count_messages",
            4,
            {"MPIR_CVAR_NUM_CLIQUES": "2", "MPIR_CVAR_CLIQUES_BY_BLOCK": "1"},
            "2 sends, 2 receives, 1 windows",
        ),
        ("count_messages_asking_for_mpi", 2, {}, "2 sends, 2 receives, 0 windows"),
        (
            "count_messages_asking_for_mpi",
            2,
            {"HALOGEN_TRANSPORT": "auto"},
            "0 sends, 0 receives, 1 windows",
        ),
    ],
)
def test_one_message_per_peer_on_the_chosen_transport(
    scenarios, scenario, ranks, environment, expected
):
    assert expected in mpiexec(ranks, scenarios(GCC), scenario, **environment).stdout
