#include "test/unit/host_io.h"

namespace fal::rt::test {

TEST_CASE("added points get the next ids, and all are found after saving", "[io]") {
  const auto [text, added] = GENERATE(table<std::string, std::string>(
      {{"9 10\n10 200\n", "201 202"},
       {"9 10\n10 9223372036854775806\n", "9223372036854775807 9223372036854775808"},
       {"9 10\n10 99999999999999999998\n", "99999999999999999999 100000000000000000000"},
       {"9 10\n10 z\n", "~0000000003 ~0000000004"}}));
  const auto grown = graphOf(text).ids->extended(3, 5);
  std::string saved;
  grown->save(saved);
  for (const auto& ids : {grown, loadIds(saved, 5)}) {
    CHECK(idOf(ids.get(), 3) + " " + idOf(ids.get(), 4) == added);
    for (int32_t p = 0; p < 5; ++p) CHECK(ids->find(idOf(ids.get(), p)) == p);
    CHECK(ids->find(idOf(ids->extended(5, 6).get(), 5)) == -1);
  }
}

}  // namespace fal::rt::test
