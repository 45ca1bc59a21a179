SELECT rating, count(*) FROM rating GROUP BY rating;
