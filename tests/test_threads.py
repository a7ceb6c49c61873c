"""Teams, background progress, several exchanges and payloads, through the scenarios in tests/c/."""

import pytest

from support.commands import GCC, SANITIZED, THREAD_SANITIZED, mpiexec, on_both_transports

WITH_THREADS = [
    "teams_of_each_size",
    "teams_beside_other_threads",
    "team_sums_as_one_thread_does",
    "team_misuse_reaches_every_member",
    "background_threads_work_and_then_sleep",
    "background_threads_run_a_chain",
    "parcels_with_background_threads",
    "random_delays_with_background_threads",
    "two_threads",
]
# MPI is not instrumented, and UCX's hooks on malloc do not mix with the sanitiser's.
TSAN = {"TSAN_OPTIONS": "ignore_noninstrumented_modules=1", "UCX_MEM_EVENTS": "no"}


@on_both_transports
@pytest.mark.parametrize("scenario", WITH_THREADS)
def test_threads_have_no_data_race(scenarios, scenario, transport):
    # The sanitiser cannot place its shadow memory under the widest address randomisation.
    command = ["setarch", "-R", scenarios(THREAD_SANITIZED), scenario]
    mpiexec(2, *command, HALOGEN_TRANSPORT=transport, HALOGEN_STATS="1", ROUNDS="2000", **TSAN)


@on_both_transports
@pytest.mark.parametrize(
    ("scenario", "ranks"),
    [
        ("idle_hook_stands_in_for_a_refused_thread", 2),
        ("destroy_drains_a_chain", 3),
        ("any_some_and_all", 2),
        ("synchronous_send_waits_for_its_receiver", 2),
        ("parcels_of_any_size", 3),
    ],
)
def test_scenario(scenarios, scenario, ranks, transport):
    mpiexec(ranks, scenarios(SANITIZED), scenario, HALOGEN_TRANSPORT=transport)


@pytest.mark.parametrize(
    "scenario",
    [
        "teams_of_each_size",
        "regions_need_openmp",
        "background_threads_run_a_chain",
        "priority_chooses",
        "parcels_of_any_size",
        "refused_parcels_stay_with_the_model",
    ],
)
def test_scenario_on_one_rank(scenarios, scenario):
    mpiexec(1, scenarios(SANITIZED), scenario)


@on_both_transports
@pytest.mark.parametrize("scenario", ["random_delays", "random_delays_with_background_threads"])
def test_a_hundred_thousand_rounds_with_random_delays(scenarios, scenario, transport):
    mpiexec(2, scenarios(GCC), scenario, HALOGEN_TRANSPORT=transport, ROUNDS="100000")
