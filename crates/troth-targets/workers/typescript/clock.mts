/** Freezes the time of day. Timers and `performance.now` keep running. */
export function freeze(microseconds: number): void {
  const now = Math.floor(microseconds / 1000);
  const RealDate = Date;
  RealDate.now = () => now;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, values, subclass) => Reflect.construct(target, values.length > 0 ? values : [now], subclass),
    apply: () => new RealDate(now).toString(),
  });
}
