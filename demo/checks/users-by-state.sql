SELECT state, count(*) AS users, avg(age) AS mean_age
FROM users INNER JOIN zipcodes USING (zipcode)
GROUP BY state
ORDER BY state;
