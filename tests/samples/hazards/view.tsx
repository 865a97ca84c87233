export const View = ({ a, b, c }: Props) => (
  <div id="x" hidden={!(a || b) && c}>
    {a && b && <b>{c ?? a ?? "é😀"}</b>}
    {[
      { a, b },
    ].filter((x) => {
      return x > 1;
    })}
  </div>
);