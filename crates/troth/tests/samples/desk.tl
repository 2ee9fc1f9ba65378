// What the help desk files.
type Ticket {
  @description("One line")
  @maxLength(40)
  title: string
  @range("1..5")
  urgency: int
  owner: string?
  tags: string[]
}

fn shout(text: string): string {
  return text.toUpperCase() + "!"
}
