"""The closed sets of names that suites and adapters may use."""

KINDS = """
    compileError bytecodeSnapshot bytecode compileMetadata scriptApi loadError externalTypeApi valueApi messageApi
    programBinary performance documentApi
""".split()

CORE_CAPABILITIES = """
    compiler program-binary host vm message-api value-api external-types native-handlers publish-sink observer
""".split()

LATER_CAPABILITIES = ["document-api", "schema-api", "network-api"]

OPTIONAL_CAPABILITIES = ["performance", "bytecode-snapshot"]

DEBUG_SECTIONS = ["debugSymbols", "sourceMap", "sourceArchive"]

LIMITS = """
    maxProcessedEventsPerRun maxQueuedMessagesPerRun maxExecutionSteps maxRegisterValues maxLoopIterations maxCallDepth
    maxRandomScopeDepth maxRangeItems maxGeneratedCollectionItems maxDiceCount maxDiceSides
""".split()

RENAMED_LIMITS = {"maxProcessedEventsPerRun": "maxProcessedMessagesPerRun",
                  "maxQueuedMessagesPerRun": "maxQueuedMessages"}

LATER_LIMITS = ["maxValueDepth", "maxNamedTimers"]

LITERAL_LIMITS = ["MaxLiteralInputScalars", "MaxLiteralDepth", "MaxLiteralItems", "MaxRangeItems"]

UNIT_SYMBOLS = {"meter": "m", "second": "s", "degree": "°"}

LATER_UNIT_SYMBOLS = dict(pair.split("=") for pair in """
    meterPerSecond=m/s meterPerSecondSquared=m/s² kilogram=kg newton=N joule=J watt=W volt=V ampere=A hertz=Hz
    squareMeter=m² cubicMeter=m³ wattPerSquareMeter=W/m² kelvin=K degreePerSecond=°/s decibel=dB wattPerKelvin=W/K
    joulePerKelvin=J/K pascal=Pa kilogramPerCubicMeter=kg/m³ joulePerKilogram=J/kg joulePerKilogramKelvin=J/(kg·K)
    newtonMeter=N·m kilogramSquareMeter=kg·m² degreePerSecondSquared=°/s² kilogramPerSecond=kg/s ohm=Ω coulomb=C
""".split())

DOCUMENT_ERRORS = """
    invalidKey missingColon duplicateKey unquotedText unknownUnit invalidLiteral unknownType unexpectedToken
    unclosedBracket unclosedText invalidSchemaHeader misplacedSchemaHeader limitExceeded invalidHandle
""".split()

ACCESS_PROBES = ["counting", "typed", "failing", "faulting", "ordered", "sparse"]

COMPILER_PHASES = ["parse", "validate", "compile"]

START_STATES = ["pending", "ready", "runtimeError", "runtimeLimitReached"]

METRIC_UNITS = [unit + rate for unit in "ns us ms s B KiB count".split() for rate in ("", "/iteration")]

READ_ERRORS = """
    InvalidMagic UnsupportedFormatVersion InvalidHeaderFlags InvalidHeaderSize FileSizeMismatch FileTooLarge
    TooManySections TruncatedSectionHeader TruncatedSectionPayload SectionTooLarge InvalidSectionType
    InvalidSectionFlags InvalidSectionReserved UnsupportedSectionVersion UnsupportedCompression
    MissingRequiredSection DuplicateSection UnknownRequiredSection InvalidPayloadLength InvalidUtf8 TooManyEntries
""".split()

VALIDATION_ERRORS = """
    InvalidStringIndex InvalidListIndex InvalidBindingKind DuplicateBindingId InvalidEntryAddress InvalidOpcode
    InvalidOperand InvalidJumpAddress InvalidCallAddress CyclicCallGraph InvalidResourceMetadata InvalidDebugSymbol
    InvalidSourceMap InvalidSourceArchive SourceMetadataMismatch ReaderLimitExceeded InvalidProgram
""".split()

OPCODES = """
    Abs Acos Add And AngleBetween AngleBetween2D AngleBetween3D Asin Atan Atan2 BindHandler Call CallExternal
    Cartesian Cast CastCustom CastNumeric CastUnit Ceil Chance CheckCustomType CheckFractional CheckInteger
    CheckNumeric CheckType CheckUnit Clamp ConstructData Contains ContainsAll ContainsAny ContainsValue Cos Count
    CreateDice CreateExternalType CreateList CreateMap CreatePoint CreateRange CreateRangeIterator
    CreateRangeIteratorShort CreateRangeIteratorWithStep CreateRangeWithStep CreateRecord CreateRecordValue
    CreateSeries CreateVector Cross Cross2D Cross3D Default DegreeFromRadians DegreeToRadians Distance Distance2D
    Distance3D DistanceSquared DistanceSquared2D DistanceSquared3D Distinct DistinctBuilderAdd DistinctBuilderCreate
    DistinctBuilderFinish Divide Dot Dot2D Dot3D DropFirst DropHighest DropLast DropLowest EmitAfter EmitInstant
    EmitMessage EmitMessageValue EmitMessageValueWithTags EmitMessageWithTags EndsWith EntriesOfMap Equal Exp First
    Floor Greater GreaterOrEqual GroupBuilderAdd GroupBuilderCreate GroupBuilderFinish HasAll HasAny HasPattern
    HasValue Hypot2D Hypot3D Implies IndexAccess IntegerDivide Intersect IsEmpty IteratorClose IteratorCreate
    IteratorCreateOrJump IteratorNext Jump JumpIfFalse JumpIfNotTrue JumpIfNothing JumpIfTrue KeysOfMap Last
    LengthSquared LengthSquared2D LengthSquared3D Less LessOrEqual ListBuilderAdd ListBuilderCreate
    ListBuilderFinish LoadFalse LoadFloat LoadHandler LoadInteger LoadMessage LoadNothing LoadPercentage LoadTag
    LoadText LoadTrue LogN MapBuilderAdd MapBuilderCreate MapBuilderFinish Max MemberAccess Min Modulo Move Multiply
    Negate Nop Normalize Normalize2D Normalize3D Not NotEqual OneRandom OneWeighted Or OrderBuilderAdd
    OrderBuilderCreate OrderBuilderFinishAscending OrderBuilderFinishDescending ParseLiteral Power PropertyAccess
    PublishAfter PublishInstant PublishMessage PublishMessageValue PublishMessageValueWithTags
    PublishMessageWithTags RandomPop RandomPush RandomPushConstant RandomTake RandomTakeFloat RegisterLocals
    Remainder ReturnValue ReturnVoid Reverse RoundHalfDown RoundHalfEven RoundHalfUp Shuffle Sin Single
    SortAscending SortDescending SplitText StageFalse StageFloat StageInteger StageNothing StagePercentage
    StageRegister StageTag StageText StageTrue StartsWith Subtract TakeFirst TakeHighest TakeLast TakeLowest
    TakePattern TakeRandom TakeWeighted Tan Term Truncate Union ValuesOfMap WrapDegree Xor Zip
""".split()

# Those of store reads are left out, with handles.
LATER_OPCODES = ["EmitNamed", "PublishNamed", "CancelTimers"]
