from fastapi import APIRouter, Request, Response

from app.web.pages import page

router = APIRouter()


@router.get("/assess")
def assess_page(request: Request) -> Response:
    return page(request, "error.html", 404, message="this page is not built")
