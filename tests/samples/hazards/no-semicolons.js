export function noSemicolons(a, b, c, f) {
  let x = a
  ![a].b
  x = b
  a && b && f()
  if (a) { f() }
  a && b && f()
  if (a) x = 1
  a ?? b ?? f()
  x = function () { f() }
  !(a || b) && f()
  x = a
  !`a`.length
  x = a
  ~-b
  x = a > b++
  (c)
  x = () => () => { f() }
  [a].forEach(f)
  if (a) a && b && f()
  else f()
  switch (a) {
    case 1:
      a && b && f()
      f()
      a || b || f()
  }
  async y => y + 1
  f()
  ;[a, b].filter(f).forEach(f)
  ;(a || b).trim().length
  return x
}
