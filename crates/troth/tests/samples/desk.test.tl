import { Ticket, shout } from "./desk"

/* Every test sees these. */
let complaint = "The door is stuck"
let pin = "1234"

test "plain values" {
  let n = 7
  assert n / 2 == 3.5
  assert n > 0 && n != 0
  assert shout("hi") + n == "HI!7"
  assert { size: n }.size + 0.5 == 7.5
  assert !"" && ["a", "b"].includes("b")
}

test "a ticket is filed" replay("filed.json") {
  let ticket = think<Ticket>("File a ticket")
    with context: { complaint, pin }
    without context: pin
  assert ticket.urgency >= 4
  assert ticket.owner == null
  assert ticket.tags.length == 1
  // A model judges this one.
  assert.semantic(ticket, "names the door")
  let queue = match ticket {
    { urgency: >= 4, title: "Door stuck" } => "now"
    _ => "later"
  }
  assert queue == "now"
}

test mode: replay("guarded.json") "guards ask again" {
  let title = think<string>("Give a title") with context: complaint
    guard { length: 3..10 contains_none: ["1234"] }
    on_fail: retry(2)
  assert title == "Door"
  let size = think<Ticket>("File a ticket") guard { length: 1..5 }
    on_fail: retry(1) then fallback({ title: "none", urgency: 1, tags: [] })
  assert size.title == "none"
  let uncertain language = infer<string>(complaint)
  assert language.isConfident() && language.unwrap() == "English"
  let advice = title |> think<string>("Advise")
  assert advice.startsWith("Oil")
}
