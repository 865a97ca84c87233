export function guarded(list, options = () => list.length) {
  let total = 0
  list.length > 1 && (total = 1)
  total > 0 && total < 9 && (total += 2)
  total = list.length && total++
  ;[total] = [total + 1]
  outer: for (;;) {
    for (const item of list) if (item > 1) continue outer
    do total--
    while (total > 5)
    break
  }
  switch (total) {
    case 1:total++
    default:
      options(`a${total}`, String.raw`b${total}`)
  }
  delete list?.[0]?.name
  if (total) {options()} else options?.().then?.(() => total)
  return { double: (n) => n * 2, 'a-b': () => 'c' }
}

export default () => guarded([])
