#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <numbers>
#include <tickflock/maths.hpp>
#include <tickflock/random.hpp>

namespace tickflock::maths {
namespace {

TEST(Maths, AgreesWithTheStandardLibraryToFifteenPlaces) {
  constexpr long double radians_per_degree = std::numbers::pi_v<long double> / 180;
  Random random(1);
  for (int count = 0; count < 20'000; ++count) {
    const double degrees = random.between(-1000, 1000);
    const double x = random.between(-9, 9);
    const double y = random.between(-9, 9);
    ASSERT_NEAR(sin_degrees(degrees), static_cast<double>(std::sin(degrees * radians_per_degree)), 1e-15) << degrees;
    ASSERT_NEAR(cos_degrees(degrees), static_cast<double>(std::cos(degrees * radians_per_degree)), 1e-15) << degrees;
    ASSERT_NEAR(atan2_degrees(y, x) / 180, std::atan2(y, x) / std::numbers::pi, 1e-15) << y << " " << x;
  }
}

TEST(Maths, RightAnglesAreExactAndOddArgumentsHaveAnAnswer) {
  EXPECT_EQ(sin_degrees(180.0), 0);
  EXPECT_EQ(cos_degrees(-270.0F), 0);
  EXPECT_EQ(sin_degrees(360e9 + 270), -1);
  EXPECT_EQ(atan2_degrees(0.0, -1.0), 180);
  EXPECT_EQ(atan2_degrees(-HUGE_VAL, HUGE_VAL), -45);
  EXPECT_EQ(atan2_degrees(0.0, 0.0), 0);
  EXPECT_TRUE(std::isnan(cos_degrees(HUGE_VAL)));
}

TEST(Maths, ItsBitsNeverChange) {
  Random random(2);
  std::uint64_t sum = 0;
  for (int count = 0; count < 20'000; ++count) {
    const double a = random.between(-720, 720);
    const double b = random.between(-720, 720);
    for (const double result : {sin_degrees(a), cos_degrees(a), atan2_degrees(a, b)})
      sum = detail::mix(sum + std::bit_cast<std::uint64_t>(result));
  }
  EXPECT_EQ(sum, 5566651364839164610U);
}

}  // namespace
}  // namespace tickflock::maths
