"""What monitors ask."""

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from app.operations import health, metrics

router = APIRouter()
public = APIRouter()


@public.get("/health")
def get_health() -> Response:
    """Anyone may ask, so it gives no causes. It fails only if listeners cannot be served."""
    checks = {name: health.passes(check) for name, check in health.CHECKS.items()}
    status = "ok" if all(checks.values()) else "degraded" if checks["database"] else "down"
    return JSONResponse({"status": status, "checks": checks}, 503 if status == "down" else 200)


@router.get("/metrics")
def get_metrics() -> Response:
    return Response(metrics.exposition(), media_type=CONTENT_TYPE_PLAIN_0_0_4)
