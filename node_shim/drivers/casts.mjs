// Makes Stryker mutate the functions inside a TypeScript cast, which it takes for a type and skips.
// An ignorer is the one kind of plugin that sees the syntax tree. This one ignores nothing.

function visitFunctionsInstead(cast) {
  const { skip } = cast;
  cast.skip = () => {
    const strykers = cast.opts;
    const forward = (phase) => (path) => {
      const isInFunction = path.find((outer) => outer === cast || outer.isFunction()) !== cast;
      if (isInFunction) for (const visit of strykers[phase]) visit(path);
    };
    cast.traverse({ enter: forward('enter'), exit: forward('exit') });
    skip.call(cast);
  };
}

export const castIgnorer = {
  shouldIgnore(path) {
    if (path.isProgram()) path.traverse({ TSAsExpression: visitFunctionsInstead });
    return undefined;
  },
};
