"""Notes for several tenants. Its tokens are a toy's, and two of its checks are missing on purpose."""

import os
from typing import Annotated, Literal, Optional

from fastapi import APIRouter, Depends, FastAPI, Header, HTTPException
from pydantic import BaseModel, Field

app = FastAPI()


class Draft(BaseModel):
    id: str = Field(pattern="^[a-z]{1,8}$")
    text: str = Field(max_length=40)


class Note(Draft):
    tenant: str
    stage: Literal["Draft", "Published"] = "Draft"


class Mailer:
    def __init__(self) -> None:
        self.sent: list[str] = []
        self.replies: list[bool] = []

    def announce(self, id: str) -> bool:
        self.sent.append(id)
        return self.replies.pop(0) if self.replies else True


notes: dict[str, Note] = {}
mailer = Mailer()


async def signed_in(authorization: Annotated[Optional[str], Header()] = None) -> str:
    if authorization is None:
        raise HTTPException(401)
    return authorization.removeprefix("Bearer ")


async def member(token: Annotated[str, Depends(signed_in)]) -> str:
    if not token.startswith("member:"):
        raise HTTPException(403)
    return token.removeprefix("member:")


async def admin(token: Annotated[str, Depends(signed_in)]) -> None:
    if token != "admin":
        raise HTTPException(403)


def find(id: str) -> Note:
    if id not in notes:
        raise HTTPException(404)
    return notes[id]


@app.post("/notes", status_code=201)
async def write_note(draft: Draft, tenant: Annotated[str, Depends(member)]) -> None:
    if draft.id in notes:
        raise HTTPException(409)
    notes[draft.id] = Note(id=draft.id, text=draft.text, tenant=tenant)


@app.get("/notes/{id}")
async def read_note(id: str, tenant: Annotated[str, Depends(member)]) -> Note:
    return find(id)


@app.post("/notes/{id}/publish", dependencies=[Depends(admin)])
async def publish(id: str) -> bool:
    if find(id).stage == "Published":
        raise HTTPException(409)
    notes[id].stage = "Published"
    return mailer.announce(id)


@app.delete("/notes/{id}", status_code=204, dependencies=[Depends(signed_in)])
async def delete_note(id: str) -> None:
    del notes[find(id).id]


testing = APIRouter(prefix="/testing")


@testing.post("/reset")
async def reset() -> None:
    notes.clear()
    mailer.sent.clear()


@testing.post("/seed")
async def seed(stores: dict[str, list[Note]]) -> None:
    notes.update({note.id: note for note in stores["Notes"]})


@testing.post("/mock")
async def mock(replies: dict[str, list[bool]]) -> None:
    mailer.replies = replies["Mail.announce"]


@testing.get("/state")
async def state() -> dict[str, object]:
    return {"Notes": list(notes.values()), "Mail.announce": mailer.sent}


if os.environ.get("NOTES_TESTING"):
    app.include_router(testing)
