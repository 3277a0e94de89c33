// Where a macro spells CUB's namespace, as in `NAMESPACE(cub)::BlockLoad`, the port puts `astport::` after it.
#ifndef ASTPORT_CUB_QUALIFIER_H
#define ASTPORT_CUB_QUALIFIER_H

namespace astport {}
namespace hipcub {
namespace astport = ::astport;
}

#endif  // ASTPORT_CUB_QUALIFIER_H
