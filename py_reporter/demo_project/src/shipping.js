const FREE_FROM = 5000;

export function shippingCost(cents) {
  if (cents >= FREE_FROM) {
    return 0;
  }
  return 490;
}
