import Lean

/-! Print a JSON line for each module in `modules`: its name, the dependencies of each constant within the module,
and each theorem's index, name, position and binder names. -/

open Lean

unsafe def main (modules : List String) : IO Unit := do
  initSearchPath (← findSysroot)
  for module in modules do
    let olean ← findOLean module.toName
    let files ← #[olean, olean.addExtension "server", olean.addExtension "private"].filterM (·.pathExists)
    let some (data, _) := (← readModuleDataParts files).back? | continue
    let indexes := Std.HashMap.ofList (data.constants.toList.map (·.name)).zipIdx
    let dependencies := data.constants.map (·.getUsedConstantsAsSet.toArray.filterMap indexes.get?)
    let mut theorems := #[]
    for (extension, entries) in data.entries do
      if extension == ``declRangeExt then
        for (name, ranges) in (unsafeCast entries : Array (Name × DeclarationRanges)) do
          let some index := indexes[name]? | continue
          if data.constants[index]! matches .thmInfo _ then
            let position := ranges.selectionRange.pos
            let binders := data.constants[index]!.type.getForallBinderNames.map (·.eraseMacroScopes)
            theorems := theorems.push
              #[toJson index, toJson (privateToUserName name), toJson position.line, toJson position.column, toJson binders]
    IO.println (json% [$module, $dependencies, $theorems]).compress
