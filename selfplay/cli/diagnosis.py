"""The `diagnose` command."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from grid._support.errors import InputError
from grid._support.options import Force, Json, option, output_option
from grid._support.terminal import to_json
from selfplay.cli.options import PLAYER, Details, StepMeant, with_options


@with_options(PLAYER)
def diagnose(
    table: Annotated[
        str, Argument(help="A table, an agent file, or a function with values.", metavar="TABLE")
    ],
    gamma: Annotated[float | None, option("The discount that you meant.", metavar="G")] = None,
    against: Annotated[
        str | None,
        option("Whom it trained against. Default: whichever fits.", metavar="PLAYER|self"),
    ] = None,
    rewards: Annotated[str | None, option("What you meant a game to pay.", metavar="W,D,L")] = None,
    step_reward: StepMeant = None,
    initial_value: Annotated[float | None, option("What values began as.", metavar="V")] = None,
    plot: Annotated[
        Path | None, output_option("Also save the plot as a picture.", metavar="F.png")
    ] = None,
    force: Force = False,
    details: Details = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Look for the bug in a table. Give the settings that you know."""
    from grid._support.figures import PICTURE_SUFFIXES, save_figure
    from grid._support.files import check_output
    from selfplay.diagnosis.diagnose import diagnose
    from selfplay.show import diagnosis_text, diagnosis_view

    if plot:
        check_output(plot, force, *PICTURE_SUFFIXES)
    elif force:
        raise InputError("--force would do nothing without --plot")
    options |= {"step_reward": step_reward, "initial_value": initial_value}
    result = diagnose(table, gamma=gamma, against=against, rewards=rewards, **options)
    if plot:
        save_figure(result.plot(), plot, force)
    if json:
        print(to_json(diagnosis_view.as_json(result) | {"plot": plot}))
    else:
        diagnosis_text.show_diagnosis(result, details, [plot] if plot else [])
