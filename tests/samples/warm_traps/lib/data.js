// Outside `mutate`, to keep the mutants few.
export const PRICES = [['Tea', 3], ['Jam', 5]];
export const STOCK = [['Tea', 10], ['Jam', 20]];
export const index = (rows, keyOf) => new Map(rows.map(([name, value]) => [keyOf(name), value]));
export const ignore = () => {};
