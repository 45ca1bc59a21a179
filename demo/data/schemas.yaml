users:
  userid: IntegerType
  age: IntegerType
  gender: StringType
  occupation: StringType
  zipcode: StringType

zipcodes:
  zipcode: StringType
  zipcodetype: StringType
  city: StringType
  state: StringType

movies:
  movieid: IntegerType
  title: StringType
  releasedate: DateType
  unknown: IntegerType
  Action: IntegerType
  Adventure: IntegerType
  Animation: IntegerType
  Children: IntegerType
  Comedy: IntegerType
  Crime: IntegerType
  Documentary: IntegerType
  Drama: IntegerType
  Fantasy: IntegerType
  Film_Noir: IntegerType
  Horror: IntegerType
  Musical: IntegerType
  Mystery: IntegerType
  Romance: IntegerType
  Sci_Fi: IntegerType
  Thriller: IntegerType
  War: IntegerType
  Western: IntegerType

rating:
  userid: IntegerType
  movieid: IntegerType
  rating: IntegerType
  timestamp: LongType
