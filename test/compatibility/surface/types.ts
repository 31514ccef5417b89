import { API, type Checker, SymbolFlags, type Type, TypeFlags, type Symbol as TypeSymbol } from "typescript/sync";
import { objectOf, type Shape, type Signature } from "./shape";

const primitives: [TypeFlags, Shape][] = [
  [TypeFlags.Any | TypeFlags.Unknown, {}],
  [TypeFlags.String | TypeFlags.TemplateLiteral, { type: "string" }],
  [TypeFlags.Number, { type: "number" }],
  [TypeFlags.Boolean, { enum: [false, true] }],
  [TypeFlags.BigIntLike, { type: "bigint" }],
  [TypeFlags.ESSymbolLike, { type: "symbol" }],
  [TypeFlags.Null, { type: "null" }],
  [TypeFlags.Undefined | TypeFlags.Void, { type: "undefined" }],
  [TypeFlags.Never, { anyOf: [] }],
  [TypeFlags.NonPrimitive, { type: "object" }],
];

/** Turns the types of a checkout's files into shapes. Named types go into `definitions`. Call `close` at the end. */
export class TypeReader {
  readonly definitions: Record<string, Shape> = {};
  private readonly namesById = new Map<number, string>();
  private readonly api: API;
  private readonly checker: Checker;

  constructor(
    private readonly checkout: string,
    rootFiles: string[],
  ) {
    this.api = new API({ cwd: checkout });
    const compilerOptions = this.api.parseConfigFile(`${checkout}/tsconfig.json`).options;
    this.checker = this.api
      .createSnapshot({ createPrograms: [{ rootFiles, compilerOptions }] })
      .getProjects()[0].checker;
  }

  close(): void {
    this.api.close();
  }

  /** A class is among both the values and the types. */
  exportsOf(file: string): { values: Record<string, TypeSymbol>; types: Record<string, TypeSymbol> } {
    const { checker } = this;
    const module = checker.getSymbolOfSourceFile(file);
    if (!module) throw new Error(`${file} is missing, or is not a module.`);
    const exported = checker
      .getExportsOfModule(module)
      .map((each) => [each.name, each.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(each) : each] as const);
    const having = (flag: SymbolFlags) => Object.fromEntries(exported.filter(([, { flags }]) => flags & flag));
    return { values: having(SymbolFlags.Value), types: having(SymbolFlags.Type) };
  }

  shapeOfValue(symbol: TypeSymbol): Shape {
    return this.shapeOf(this.checker.getTypeOfSymbol(symbol));
  }

  shapeOfType(symbol: TypeSymbol): Shape {
    return this.shapeOf(this.checker.getDeclaredTypeOfSymbol(symbol));
  }

  /** The numbers of type arguments that a program may give to a type. */
  typeArgumentCounts(symbol: TypeSymbol): number[] {
    const parameters = [...(symbol.declarations[0].resolve().typeParameters ?? [])];
    const needed = parameters.filter(({ defaultType }) => !defaultType).length;
    return Array.from({ length: parameters.length - needed + 1 }, (_, more) => needed + more);
  }

  private shapeOf(type: Type): Shape {
    if (type.isErrorType()) throw new Error(`A type in ${this.checkout} cannot be resolved. Does it compile?`);
    if (type.isLiteralType()) return { const: type.value };
    const primitive = primitives.find(([flags]) => type.flags & flags);
    if (primitive) return primitive[1];
    if (type.isSubstitutionType()) return this.shapeOf(type.getBaseType());
    // What depends on a type parameter has no shape until it is used. The program in ../program checks those uses.
    if (type.flags & TypeFlags.Instantiable) return { type: "generic" };

    const foreign = this.shapeOfForeign(type);
    if (foreign) return foreign;
    const symbol = type.getAliasSymbol() ?? (type.isObjectType() ? type.getSymbol() : undefined);
    const isNamed = symbol && symbol.flags & (SymbolFlags.TypeAlias | SymbolFlags.Interface | SymbolFlags.Class);
    return isNamed ? { $ref: this.define(type, symbol.name) } : this.structureOf(type);
  }

  /** Arrays, and the types of other packages, whose insides are not ours to promise. */
  private shapeOfForeign(type: Type): Shape | undefined {
    const { checker } = this;
    const typeArguments = () =>
      (type.isTypeReference() ? checker.getTypeArguments(type) : []).map((each) => this.shapeOf(each));
    if (checker.isArrayType(type)) return { type: "array", items: typeArguments()[0] };
    if (checker.isTupleType(type)) return { type: "array", typeArguments: typeArguments() };
    const [alias, symbol] = [type.getAliasSymbol(), type.getSymbol()];
    if (alias && /^(ai|@ai-sdk|@langchain|@openai)\//.test(packagePathOf(alias) ?? "")) return { type: alias.name };
    if (!symbol || !(symbol.flags & (SymbolFlags.Interface | SymbolFlags.Class)) || !packagePathOf(symbol)) return;
    return { type: symbol.name, ...(/^Promise/.test(symbol.name) && { typeArguments: typeArguments().slice(0, 1) }) };
  }

  private define(type: Type, typeName: string): string {
    let name = this.namesById.get(type.id);
    if (name) return name;
    name = typeName;
    for (let count = 2; name in this.definitions; count++) name = `${typeName} ${count}`;
    this.namesById.set(type.id, name);
    // The name is taken before the structure is read, because that may refer back to it.
    this.definitions[name] = {};
    this.definitions[name] = this.structureOf(type);
    return name;
  }

  private structureOf(type: Type): Shape {
    if (type.isUnionType()) return this.unionOf(type.getTypes());
    if (type.isIntersectionType()) {
      // A marked string, such as a run's id, is a string.
      const primitive = type.getTypes().find(({ flags }) => flags & TypeFlags.Primitive);
      if (primitive) return this.shapeOf(primitive);
    }
    const signatures = [...type.getCallSignatures(), ...type.getConstructSignatures()];
    if (signatures.length > 0)
      return { type: "function", signatures: signatures.map((each) => this.signatureOf(each)) };

    // A key that is a symbol is one that no program can name.
    const fields = type.getProperties().filter(({ name }) => !/^(__@|__#|#|\uFFFD)/.test(name));
    const values = type.getStringIndexType();
    return {
      ...this.fieldsOf(fields.map((field) => [field.name, field, Boolean(field.flags & SymbolFlags.Optional)])),
      ...(values && { additionalProperties: this.shapeOf(values) }),
    };
  }

  private unionOf(members: readonly Type[]): Shape {
    const shapes = members.map((member) => this.shapeOf(member));
    const constants = shapes.filter((shape) => "const" in shape).map((shape) => shape.const);
    const anyOf = [
      ...(constants.length > 0 ? [{ enum: constants }] : []),
      ...shapes.filter((shape) => !("const" in shape)),
    ];
    return anyOf.length === 1 ? anyOf[0] : { anyOf };
  }

  private signatureOf(signature): Signature {
    const parameters = signature.getParameters().map((parameter, at) => {
      const declaration = parameter.valueDeclaration?.resolve();
      const isOptional = declaration && (this.checker.isOptionalParameter(declaration) || declaration.dotDotDotToken);
      return [`argument ${at + 1}`, parameter, Boolean(isOptional)];
    });
    return { takes: this.fieldsOf(parameters), gives: this.shapeOf(signature.getReturnType()) };
  }

  private fieldsOf(fields: [name: string, symbol: TypeSymbol, isOptional: boolean][]): Shape {
    const shapes = fields.map(([name, symbol, isOptional]) => {
      const type = this.checker.getTypeOfSymbol(symbol);
      // `required` already says that an optional field may be undefined.
      const isWidened = isOptional && type.isUnionType() && !type.getAliasSymbol();
      const defined = isWidened ? type.getTypes().filter(({ flags }) => !(flags & TypeFlags.Undefined)) : undefined;
      return [name, defined ? this.unionOf(defined) : this.shapeOf(type)];
    });
    return objectOf(
      Object.fromEntries(shapes),
      fields.filter(([, , isOptional]) => !isOptional).map(([name]) => name),
    );
  }
}

/** Where in `node_modules` a symbol is declared, or undefined for one of our own. TypeScript's own are there too. */
function packagePathOf(symbol: TypeSymbol): string | undefined {
  return /.*\/node_modules\/(.+)/.exec(symbol.declarations[0]?.path ?? "")?.[1];
}
