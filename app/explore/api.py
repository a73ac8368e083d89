from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Response
from fastapi.responses import JSONResponse

from app.accounts.access import Researcher
from app.archives import zip_of
from app.corpora.api import token_audio
from app.corpora.tables import Token
from app.database import get
from app.errors import NotFound
from app.explore import comparing, listing, overview, speakers, token_picture
from app.explore.cluster_profile import ClusterProfile
from app.explore.search import matching
from app.runs import service as runs
from app.runs.tables import Run
from app.web.pages import Db, download, render, wav
from app.web.rest import Page, Paging, sliced

router = APIRouter(tags=["exploring"])
Threshold = Annotated[float | None, Query(gt=0, lt=1)]
Colouring = Literal["group", "cluster", "phone", "speaker"]


@router.get("/runs/{run_id}/tokens")
def list_tokens(
    db: Db, run_id: int, query: Annotated[listing.TokenQuery, Query()]
) -> Page[listing.TokenRecord]:
    run = get(db, Run, run_id)
    return listing.token_page(db, run, query, matching(db, run, query))


@router.get("/runs/{run_id}/summary")
def get_summary(
    db: Db, run_id: int, search: Annotated[listing.SummaryQuery, Query()]
) -> listing.Summary:
    run = get(db, Run, run_id)
    return listing.summarise(db, run, search, matching(db, run, search))


@router.get("/runs/{run_id}/map")
def get_map(db: Db, run_id: int) -> Response:
    return JSONResponse(overview.map_of(get(db, Run, run_id)))


@router.get("/runs/{run_id}/groups")
def get_groups(db: Db, run_id: int, threshold: Threshold = None) -> overview.Grouping:
    return overview.regroup(get(db, Run, run_id), threshold)


@router.get("/runs/{run_id}/speakers")
def list_run_speakers(db: Db, run_id: int, paging: Paging) -> Page[speakers.SpeakerRow]:
    return sliced(speakers.speaker_rows(db, get(db, Run, run_id)), paging)


@router.get("/runs/{run_id}/speaker")
def get_speaker(db: Db, run_id: int, name: str) -> speakers.SpeakerProfile:
    return speakers.profile(db, get(db, Run, run_id), name)


@router.get("/runs/{run_id}/speaker.svg", response_class=Response)
def speaker_figure(db: Db, run_id: int, name: str) -> Response:
    figure = render(
        "figures/speaker.svg", run=get(db, Run, run_id), speaker=get_speaker(db, run_id, name)
    )
    return download(figure, f"run-{run_id}-speaker.svg")


@router.get("/runs/{run_id}/comparison")
def get_comparison(
    db: Db, run_id: int, other: int | None = None, first: str = "", second: str = ""
) -> comparing.Comparison:
    return comparing.compare(db, get(db, Run, run_id), other, first, second)


@router.get("/runs/{run_id}/comparison.svg", response_class=Response)
def comparison_figure(
    db: Db, run_id: int, other: int | None = None, first: str = "", second: str = ""
) -> Response:
    comparison = get_comparison(db, run_id, other, first, second)
    return download(
        render("figures/comparison.svg", comparison=comparison), f"run-{run_id}-comparison.svg"
    )


@router.get("/runs/{run_id}/figures/map.svg", response_class=Response)
def map_figure(db: Db, run_id: int, colour: Colouring = "group", natives: bool = False) -> Response:
    run = get(db, Run, run_id)
    drawn = overview.map_of(run)
    dots = overview.dots_by_code(drawn, colour)
    figure = render(
        "figures/map.svg", run=run, map=drawn, dots=dots, colour=colour, natives=natives
    )
    return download(figure, f"run-{run_id}-map.svg")


@router.get("/runs/{run_id}/figures/{name}.svg", response_class=Response)
def run_figure(db: Db, run_id: int, name: Literal["heat", "ipa"]) -> Response:
    return download(
        render(f"figures/{name}.svg", run=get(db, Run, run_id)), f"run-{run_id}-{name}.svg"
    )


@router.get("/runs/{run_id}/clusters/{number}/{name}.svg", response_class=Response)
def cluster_figure(
    db: Db, run_id: int, number: int, name: Literal["centroid", "axis", "durations", "formants"]
) -> Response:
    run = get(db, Run, run_id)
    finding = runs.finding(run, number)
    figure = render(
        f"figures/{name}.svg", run=run, finding=finding, profile=ClusterProfile(run, finding)
    )
    return download(figure, f"run-{run_id}-cluster-{number}-{name}.svg")


@router.get("/runs/{run_id}/clusters/{number}/rows/{row}.wav", response_class=Response)
def row_audio(db: Db, run_id: int, number: int, row: Annotated[int, Path(ge=0)]) -> Response:
    """P1, a token of the cluster and P2, one after another."""
    run = get(db, Run, run_id)
    return wav(ClusterProfile(run, runs.finding(run, number)).in_a_row(db, row))


@router.get("/runs/{run_id}/clusters/{number}/typical.wav", response_class=Response)
def typical_audio(db: Db, run_id: int, number: int) -> Response:
    """The word that holds the token nearest to the centroid."""
    run = get(db, Run, run_id)
    table = run.tokens
    rows = table.typical_first(table.cluster == runs.finding(run, number).id)
    if not len(rows):
        raise NotFound(f"cluster {number} holds no token")
    return token_audio(db, int(table.id[rows[0]]), "word")


@router.get("/runs/{run_id}/tokens/{token_id}/figure.svg", response_class=Response)
def token_figure(
    db: Db, account: Researcher, run_id: int, token_id: int, whole: bool = False
) -> Response:
    run = get(db, Run, run_id)
    picture = token_picture.picture_of(db, run, token_id, account, whole)
    return download(render("figures/token.svg", run=run, picture=picture), f"token-{token_id}.svg")


@router.get("/runs/{run_id}/tokens/{token_id}/utterance.zip", response_class=Response)
def token_files(db: Db, account: Researcher, run_id: int, token_id: int) -> Response:
    write = partial(token_picture.write_with_textgrid, db, get(db, Run, run_id), token_id, account)
    return download(zip_of(write), f"token-{token_id}.zip")


@router.get("/tokens/{token_id}/spectrogram.png", response_class=Response)
def token_thumbnail(db: Db, token_id: int) -> Response:
    return Response(token_picture.thumbnail(get(db, Token, token_id)), media_type="image/png")
