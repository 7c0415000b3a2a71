#pragma once

namespace atlas {
int regionCount();
}
