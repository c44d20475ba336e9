from fastapi import APIRouter, HTTPException, Response

from likewise_api.web.assets import assets

router = APIRouter(include_in_schema=False)


@router.get("/static/{name}")
async def get_asset(name: str) -> Response:
    if (asset := assets().get(name)) is None:
        raise HTTPException(404)
    return Response(
        asset.content, media_type=asset.media_type, headers={"Cache-Control": "max-age=31536000, immutable"}
    )
