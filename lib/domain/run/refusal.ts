/** A worker's item that breaks the protocol or a limit. Thrown before the item has changed anything. */
export class Refusal extends Error {
  override readonly name = "Refusal";
}
