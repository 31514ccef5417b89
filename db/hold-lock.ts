/** The key of the hold lock, an advisory lock. `lib/services/engine/transaction/transact.ts` says what it orders. */
export const HOLD_LOCK = 0x7061_7573;
