/// Game Event Script: the whole runtime API. Include <ges/compiler.h> as well to compile scripts.
#ifndef GES_GES_H
#define GES_GES_H

#include "ges/base.h"
#include "ges/bytecode.h"
#include "ges/call.h"
#include "ges/catalog.h"
#include "ges/context.h"
#include "ges/diagnostic.h"
#include "ges/external.h"
#include "ges/host.h"
#include "ges/host_config.h"
#include "ges/host_state.h"
#include "ges/inspect.h"
#include "ges/json.h"
#include "ges/message.h"
#include "ges/program.h"
#include "ges/random.h"
#include "ges/save.h"
#include "ges/snapshot.h"
#include "ges/value.h"

#endif
